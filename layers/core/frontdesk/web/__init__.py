"""What the HTTP apps share: routing, error responses, size limits, CORS, caching and request logs."""
