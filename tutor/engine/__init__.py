"""PyTorch in a child process: the typed requests, the client that sends them, and the server."""
