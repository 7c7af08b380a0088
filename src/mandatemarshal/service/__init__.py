"""The use cases. Each is one function that takes a `Caller`, checks what that caller may do, and takes the locks.

The doors (`cli`, `mcp`, `hooks` and `api`) import only this package and `base`. A module here passes on the record
types that its functions take and return with `import Name as Name`.
"""
