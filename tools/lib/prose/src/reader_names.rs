//! The names by which libraries that read docstrings are used, and those of decorators that read none.

/// These decorators make a docstring a command's help text.
pub const COMMAND_DECORATORS: &[&str] = &[
    "command",  // click and Typer
    "group",    // click
    "callback", // Typer
    "task",     // Invoke
];

/// These decorators put a docstring into the description of a web API.
pub const ROUTE_DECORATORS: &[&str] = &[
    "get",       // FastAPI and Flask
    "post",      // FastAPI and Flask
    "put",       // FastAPI and Flask
    "patch",     // FastAPI and Flask
    "delete",    // FastAPI and Flask
    "head",      // FastAPI
    "options",   // FastAPI
    "route",     // Flask
    "api_route", // FastAPI
    "websocket", // FastAPI
    "api_view",  // Django REST framework
];

/// These decorators send a docstring to a language model.
pub const TOOL_DECORATORS: &[&str] = &[
    "tool",          // MCP, LangChain and Pydantic AI
    "tool_plain",    // Pydantic AI
    "function_tool", // OpenAI Agents SDK
    "resource",      // MCP
    "prompt",        // MCP
];

/// A class that descends from one of these has its docstring in its JSON schema.
pub const MODEL_BASES: &[&str] = &[
    "BaseModel",    // pydantic
    "BaseSettings", // pydantic-settings
    "RootModel",    // pydantic 2
    "GenericModel", // pydantic 1
    "SQLModel",     // SQLModel
    "Signature",    // DSPy
];

/// A class that descends from one of these has its docstring, and those of its methods, in the
/// description of a web API.
pub const VIEW_BASES: &[&str] = &[
    "APIView",              // Django REST framework
    "GenericAPIView",       // Django REST framework
    "ViewSet",              // Django REST framework
    "GenericViewSet",       // Django REST framework
    "ModelViewSet",         // Django REST framework
    "ReadOnlyModelViewSet", // Django REST framework
    "MethodView",           // Flask, for flask-smorest and flasgger
];

/// The methods of such a class that answer a request.
pub const VIEW_METHODS: &[&str] = &[
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "list",
    "create",
    "retrieve",
    "update",
    "partial_update",
    "destroy",
];

/// A function or class that is passed to one of these becomes a command, and its docstring the help.
pub const COMMAND_MAKERS: &[&str] = &[
    "Fire",              // Python Fire
    "dispatch_command",  // argh
    "dispatch_commands", // argh
];

/// A function that is passed to one of these becomes a route.
pub const ROUTE_MAKERS: &[&str] = &[
    "add_api_route", // FastAPI
    "add_url_rule",  // Flask
    "route",         // Flask, as in `app.route("/")(index)`
    "api_route",     // FastAPI
];

/// Each of these opens an example that a test may extract and run.
pub const EXAMPLE_MARKERS: &[&str] = &[
    "```",                // Markdown
    "~~~py",              // Markdown
    ".. testcode::",      // Sphinx
    ".. doctest::",       // Sphinx
    ".. code-block:: py", // Sphinx
];

/// No decorator of these packages makes a docstring matter. Nor does one of the standard library.
pub const PACKAGES_OF_PLAIN_DECORATORS: &[&str] = &[
    "attr",
    "attrs",
    "cachetools",
    "hypothesis",
    "mock",
    "pytest",
    "pytest_asyncio",
    "tenacity",
    "typing_extensions",
];

/// The same holds for these, from whatever package or object.
pub const PLAIN_DECORATORS: &[&str] = &[
    "cached_property",
    "deleter",
    "getter",
    "setter",
    "field_validator",   // pydantic
    "model_validator",   // pydantic
    "atomic",            // Django
    "login_required",    // Django and Flask-Login
    "override_settings", // Django
    "receiver",          // Django
];

/// Each of these reads the docstring of its first argument.
pub const READING_FUNCTIONS: &[&str] = &[
    "getdoc",
    "getsource",
    "getsourcelines",
    "help",
    "render_doc",
];

/// With one of these, code can come upon a function that it does not name.
pub const LISTING_NAMES: &[&str] = &[
    "__dict__",
    "dir",
    "getattr",
    "getmembers",
    "globals",
    "vars",
];
pub const IMPORTING_NAMES: &[&str] = &[
    "__import__",
    "import_module",
    "iter_modules",
    "modules",
    "walk_packages",
];
