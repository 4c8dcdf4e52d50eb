import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const gpt = openai("gpt-4o-mini");
const ask = async (prompt) => (await generateText({ model: anthropic("claude-haiku-4-5"), prompt })).text;

export async function answer(text) {
  const stream = await streamText({ model: gpt, prompt: text }).text;
  const parallel = await Promise.all(["one", "two", "one"].map(ask));

  const cities = [];
  const weather = tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => (cities.push(city), "sunny") });
  const final = await streamText({ model: gpt, prompt: "Weather?", tools: { weather }, stopWhen: stepCountIs(3) }).text;
  return { stream, parallel, cities, final };
}
