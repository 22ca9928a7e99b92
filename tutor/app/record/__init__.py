"""The journal of events, and all that is derived from it: mastery, reports, the class summary."""
