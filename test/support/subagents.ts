import { call } from './model.ts';

export const delegate = (...tasks) =>
  call('delegate_tasks', { tasks: tasks.map((task) => (typeof task === 'string' ? { goal: task } : task)) });

const taskOf = ({ messages }) =>
  messages
    .find(({ role }) => role === 'user')
    .content.split('</context>')
    .at(-1)
    .trim();

/** A script for several agents on one endpoint: the steps of each, by how its first message starts. Then it says "Done." */
export const byTask = (scripts) => (request, response) => {
  const [, steps = []] = Object.entries(scripts).find(([start]) => taskOf(request).startsWith(start)) ?? [];
  const step = steps[request.messages.filter(({ role }) => role === 'assistant').length] ?? 'Done.';
  return typeof step === 'function' ? step(request, response) : step;
};

/** The requests of the agent whose first message starts like this. */
export const requestsOf = (endpoint, start) => endpoint.requests.filter((request) => taskOf(request).startsWith(start));

/** The tool results that this agent was last shown. */
export const resultsOf = (endpoint, start) =>
  requestsOf(endpoint, start)
    .at(-1)
    .messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));

/** A step that gets no reply. `reached` resolves when it is asked for. */
export function stall() {
  let reach: (value) => void;
  const reached = new Promise((resolve) => {
    reach = resolve;
  });
  return { reached, step: () => new Promise(() => reach(undefined)) };
}
