"""The PyTorch side. The app runs it as a child process, and `server` answers its requests."""
