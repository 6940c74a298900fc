"""report.html and a batch's index.html. The modules prepare the data; assets/ holds markup, style and script."""
