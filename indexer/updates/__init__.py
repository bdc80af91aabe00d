"""Taking in a commit or new messages between builds. They become changes, as puts do, and the next build ends them."""
