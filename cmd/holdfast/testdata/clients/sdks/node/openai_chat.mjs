import OpenAI from "openai";

const client = new OpenAI();
const model = "gpt-4o-mini";
const opening = (content) => [{ role: "user", content }];
const ask = async (input) => (await client.responses.create({ model, input })).output_text;

export async function answer(text) {
  let stream = "";
  const chunks = await client.chat.completions.create({ model, messages: opening(text), stream: true, stream_options: { include_usage: true } });
  for await (const chunk of chunks) stream += chunk.choices[0]?.delta.content ?? "";
  const parallel = await Promise.all(["one", "two", "one"].map(ask));

  const cities = [];
  const weather = ({ city }) => (cities.push(city), "sunny");
  const tools = [{ type: "function", function: { function: weather, parse: JSON.parse, parameters: { type: "object" } } }];
  const final = await client.chat.completions.runTools({ model, messages: opening("Weather?"), tools }).finalContent();
  return { stream, parallel, cities, final };
}
