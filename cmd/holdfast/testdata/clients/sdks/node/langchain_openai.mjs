import { HumanMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

const model = new ChatOpenAI({ model: "gpt-4o-mini" });
const weather = tool(() => "sunny", { name: "weather", schema: z.object({ city: z.string() }) });

export async function answer(text) {
  let stream = "";
  for await (const chunk of await model.stream(text)) stream += chunk.text;
  const parallel = (await model.batch(["one", "two", "one"])).map((reply) => reply.text);

  for (const messages = [new HumanMessage("Weather?")], cities = []; ; ) {
    const reply = await model.bindTools([weather]).invoke(messages);
    if (!reply.tool_calls.length) return { stream, parallel, cities, final: reply.text };
    cities.push(...reply.tool_calls.map((call) => call.args.city));
    messages.push(reply, ...(await Promise.all(reply.tool_calls.map((call) => weather.invoke(call)))));
  }
}
