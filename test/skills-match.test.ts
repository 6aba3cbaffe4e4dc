import { expect, test } from 'vitest';
import smallTalk from '../src/selection/small-talk.json' with { type: 'json' };
import { builtinTools } from '../src/tools/catalog.ts';
import { matching } from '../src/tools/skills/match.ts';
import set from './fixtures/skill-requests.json' with { type: 'json' };

const skills = set.skills.map((state) => ({ state }));
const brought = (request, among = skills) => matching(request, among).map(({ state }) => state.name);
const falseHits = (requests) => requests.flatMap((it) => (brought(it).length > 0 ? `${it} → ${brought(it)}` : []));

test('most requests bring in their skill, and hardly any bring in another', () => {
  const asks = set.skills.flatMap(({ name, asks }) => asks.map((ask) => ({ ask, name, got: brought(ask) })));
  const missed = asks.filter(({ name, got }) => !got.includes(name));
  const wrong = asks.filter(({ name, got }) => got.some((other) => other !== name));
  const forTools = builtinTools.flatMap((tool) => (tool.family.name === 'skills' ? [] : tool.examples));
  const [unrelated, ofTools] = [falseHits(set.unrelated), falseHits(forTools)];
  if (process.env.QUIVER_TEST_FIGURES) console.log({ missed, wrong, unrelated, ofTools, forTools: forTools.length });
  expect(missed.length / asks.length).toBeLessThan(0.25);
  expect(wrong).toEqual([]);
  expect(unrelated.length / set.unrelated.length).toBeLessThan(0.07);
  expect(ofTools.length / forTools.length).toBeLessThan(0.02);
});

test('small talk brings in nothing, and a user with one skill is served as well', () => {
  expect(falseHits(smallTalk)).toEqual([]);
  for (const skill of skills) {
    expect(smallTalk.flatMap((request) => brought(request, [skill]))).toEqual([]);
    expect(brought(skill.state.asks[0], [skill])).toEqual([skill.state.name]);
  }
});
