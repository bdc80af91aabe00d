"""Calls to the engine for keystrokes: their threads, deadline, circuit breaker and cache."""
