"""How a row of terms is read, by a build and by a put alike."""
