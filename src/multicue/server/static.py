"""Serves the page's static files."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

PAGE_DIRECTORY = Path(__file__).with_name("page")
# `mimetypes` is not used, because it reads the Windows registry, which often maps .js to text/plain.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none';"
    " form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
RESPONSE_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Referrer-Policy": "no-referrer",  # The page's URL contains the query.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # Prevents mixing cached modules from two versions.
}


def create_page_routes() -> list[Route]:
    return [_create_file_route(file) for file in PAGE_DIRECTORY.iterdir() if file.suffix in MEDIA_TYPES]


def _create_file_route(file: Path) -> Route:
    content = file.read_bytes()

    async def send_file(request: Request) -> Response:
        return Response(content, headers=RESPONSE_HEADERS, media_type=MEDIA_TYPES[file.suffix])

    return Route("/" if file.name == "index.html" else f"/page/{file.name}", send_file)
