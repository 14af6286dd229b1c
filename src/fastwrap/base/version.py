VERSION = "0.2.0"
AGENT = f"fastwrap/{VERSION}"
