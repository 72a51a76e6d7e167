"""A typed client for the HTTP API. It imports neither the database nor the model runtime."""
