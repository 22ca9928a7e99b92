"""What both sides speak: problems, scenes, figures, requests and the answer grammar."""
