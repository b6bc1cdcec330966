"""Items to and from spreadsheets: `backline export` and `backline import`."""
