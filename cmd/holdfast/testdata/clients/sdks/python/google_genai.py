from concurrent.futures import ThreadPoolExecutor

from google import genai

client = genai.Client()
MODEL = "gemini-2.5-flash"
cities = []


def weather(city: str) -> str:
    """Gives the weather in a city."""
    cities.append(city)
    return "sunny"


def ask(text):
    return client.models.generate_content(model=MODEL, contents=text).text


def answer(text):
    stream = "".join(chunk.text or "" for chunk in client.models.generate_content_stream(model=MODEL, contents=text))
    parallel = list(ThreadPoolExecutor().map(ask, ["one", "two", "one"]))
    cities.clear()
    final = client.chats.create(model=MODEL, config={"tools": [weather]}).send_message("Weather?").text
    return {"stream": stream, "parallel": parallel, "cities": cities, "final": final}
