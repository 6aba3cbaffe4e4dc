/** The ways in which a request to an endpoint fails. Each message is one line that gives the cause and the fix. */
import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { type Fix, Fixable } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';

export class EndpointFailure extends Fixable {}

/** No connection could be made. */
export class Unreachable extends EndpointFailure {}

/** The connection or the stream ended before the reply did. */
export class BrokenOff extends EndpointFailure {}

interface Answer {
  /** 200 for an error inside a stream. */
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

const Explanation = z.union([z.string(), z.object({ message: z.string() }).transform((error) => error.message)]);
const ErrorObject = z.union([
  z.object({ error: Explanation }).transform((body) => body.error),
  z.object({ detail: Explanation }).transform((body) => body.detail),
  Explanation,
]);
const ErrorBody = z.union([ErrorObject, z.array(ErrorObject).transform((list) => list.join(' '))]);

/** What a server's error body says, on one line. An HTML error page says nothing worth showing. */
function explanationOf(body: string): string {
  const text = ErrorBody.safeParse(parseJson(body)).data ?? (body.trimStart().startsWith('<') ? '' : body);
  return oneLine(text, 300).replace(/\.$/, '');
}

/** llama.cpp reports these as a 500, though the same request will always fail in the same way. */
export const TEMPLATE_ERROR =
  /template|jinja|raise_exception|must alternate|must be at the beginning|single tool-calls|role not supported|both content and thinking|schema conversion/i;

/** A model's name without the owner, tag or extension that a server may add or drop. */
const stemOf = (name: string): string => name.toLowerCase().replace(/^.*\/|(\.gguf)?(:.*|\.*)$/g, '');

/** An error's text without the model's name, whose words (`thinking`, `tool-use`) say nothing of what went wrong. */
export function withoutName(text: string, model: string): string {
  const stem = stemOf(model);
  return text.replace(/[\w./:@-]{1,200}/g, (word) => (stemOf(word) === stem ? '' : word));
}

const WRONG_KEY = {
  terminal:
    'It refused the API key: correct api_key or api_key_env in the config, or QUIVER_API_KEY, or run `quiver setup`.',
  app: "It refused the API key. Correct it in the endpoint's settings.",
};
const MISSING_KEY = {
  terminal:
    'It needs an API key, and a key is only sent to the server that it was configured with: give this server api_key or ' +
    'api_key_env in the config, set QUIVER_API_KEY together with QUIVER_BASE_URL, or run `quiver setup`.',
  app: "It needs an API key. Add one in the endpoint's settings.",
};
const WRONG_MODEL = {
  terminal: 'Check --model; `quiver doctor` lists the models that it serves.',
  app: 'Choose another model.',
};
export const WRONG_ADDRESS = {
  terminal: 'Check base_url; it usually ends in /v1.',
  app: "Check the endpoint's address; it usually ends in /v1.",
};

function fixFor(status: number, said: string, hasKey: boolean): Fix {
  if (status === 401 || status === 403 || /api.?key/i.test(said)) return hasKey ? WRONG_KEY : MISSING_KEY;
  if (status === 402) return 'Check the balance of your account.';
  if (status === 429) return 'Wait and try again, or check the quota of your account.';
  if (TEMPLATE_ERROR.test(said)) return 'Set tool_calls to "text", or give the server another chat template.';
  if (/memory/i.test(said)) return 'Choose a smaller model or a smaller context_window.';
  if (status === 200) return '';
  if (/model/i.test(said) && status < 500) return WRONG_MODEL;
  if (status < 400 || status === 404 || status === 405) return WRONG_ADDRESS;
  return status >= 500 ? "Try again, or look at the server's log." : '';
}

/** The server answered with an error. */
export class Refusal extends EndpointFailure implements Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The server's own explanation. */
  readonly said: string;
  /** Whole, because codes and figures sit beside the message, and gateways nest one error in another. */
  readonly body: string;

  constructor(address: string, apiKey: string | undefined, { status, headers, body }: Answer) {
    const said = explanationOf(apiKey ? body.replaceAll(apiKey, '[key]') : body);
    const what = status === 200 ? `reported an error: ${said}` : `answered ${status}${said && ` (${said})`}`;
    super(`${address} ${what}`, fixFor(status, said, Boolean(apiKey)));
    this.said = said;
    this.status = status;
    this.headers = headers;
    // Servers written in Go escape these signs in JSON.
    this.body = body.replaceAll('\\u003e', '>').replaceAll('\\u003c', '<');
  }
}
