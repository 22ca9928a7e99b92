"""The lab: named functions, judged on chosen inputs. All but `client` runs in the runner."""
