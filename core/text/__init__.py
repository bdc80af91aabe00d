"""What a text is made of: its folded form, its words and their other forms."""
