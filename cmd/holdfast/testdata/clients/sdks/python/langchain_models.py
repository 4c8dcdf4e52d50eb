from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

gpt = ChatOpenAI(model="gpt-4o-mini", stream_usage=True)
claude = ChatAnthropic(model="claude-haiku-4-5")


@tool
def weather(city: str) -> str:
    """Gives the weather in a city."""
    return "sunny"


def answer(text):
    stream = "".join(chunk.text for chunk in gpt.stream(text))
    parallel = [reply.text for reply in claude.batch(["one", "two", "one"])]

    messages, cities = [HumanMessage("Weather?")], []
    while True:
        reply = gpt.bind_tools([weather]).invoke(messages)
        if not reply.tool_calls:
            return {"stream": stream, "parallel": parallel, "cities": cities, "final": reply.text}
        cities += [call["args"]["city"] for call in reply.tool_calls]
        messages += [reply, *(weather.invoke(call) for call in reply.tool_calls)]
