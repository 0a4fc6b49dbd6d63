"""Values in, values out: nothing here touches a file or a database."""
