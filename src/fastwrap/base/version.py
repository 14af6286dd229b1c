VERSION = "0.1.0"
AGENT = f"fastwrap/{VERSION}"
