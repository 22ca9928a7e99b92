"""Sets pages as lines of styled text. It needs no Textual, so `lint` measures the real screen."""
