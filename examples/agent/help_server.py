"""An MCP server that searches the shop's help articles."""

import json
import re
from pathlib import Path

from mcp.server import MCPServer
from pydantic import BaseModel


class Article(BaseModel):
    id: str
    year: int
    text: str


ARTICLES = [Article(**row) for row in json.loads(Path(__file__).with_name("articles.json").read_text())]

server = MCPServer("help")


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))


@server.tool()
def search_help(query: str) -> list[Article]:
    """Finds the article that shares most words with a query. Of equals, the newest wins."""
    return [max(ARTICLES, key=lambda article: (len(words(query) & words(article.text)), article.year))]


if __name__ == "__main__":
    server.run()
