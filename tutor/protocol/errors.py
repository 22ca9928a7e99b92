"""The one kind of failure that users are told about in words."""


class UserError(Exception):
    """Input that cannot be used. The message names the cause, and is shown as it is."""
