"""What people do: events, each user's history, and the job that finds trends."""
