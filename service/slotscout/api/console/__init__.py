"""The web console: a Preact application in `static/` that calls the admin API with a session cookie."""
