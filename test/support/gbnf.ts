/** Reads the part of GBNF that Quiver writes, so that grammars can be tested without llama.cpp. */

const TOKEN = /"(?:[^"\\]|\\.)*"|\[(?:[^\]\\]|\\.)*\]|\{[\d,]+\}|\w+|\S/g;
const SHORTHANDS: Record<string, string> = { '?': '{0,1}', '*': '{0,}', '+': '{1,}' };

/** From the places in `text` where a match may start, to those where it may end. */
type Match = (text: string, starts: number[]) => number[];

function repeated(match: Match, least: number, most: number): Match {
  return (text, starts) => {
    const ends: number[] = [];
    for (let count = 0, places = starts; count <= most && places.length > 0; count++) {
      if (count >= least) ends.push(...places);
      places = match(text, places);
    }
    return ends;
  };
}

/** Throws if the grammar names a rule that it does not define. */
export function gbnfMatcher(grammar: string): (text: string) => boolean {
  const bodies = new Map([...grammar.matchAll(/^(\w+) ::= ([^\n]*)/gm)].map(([, name, body]) => [name, body]));

  function atom(tokens: string[]): Match {
    const token = tokens.shift() ?? '';
    if (token === '(') return choice(tokens);
    if (token.startsWith('"')) {
      const literal: string = JSON.parse(token);
      return (text, starts) => starts.filter((at) => text.startsWith(literal, at)).map((at) => at + literal.length);
    }
    if (token.startsWith('[')) {
      return (text, starts) => starts.filter((at) => new RegExp(token).test(text.charAt(at))).map((at) => at + 1);
    }
    if (!bodies.has(token)) throw new Error(`There is no rule ${token}`);
    return (text, starts) => (starts.length > 0 ? (rules.get(token)?.(text, starts) ?? []) : []);
  }

  function term(tokens: string[]): Match {
    const match = atom(tokens);
    const next = tokens[0] ?? '';
    const [, least, most = least] = /^\{(\d+)(?:,(\d*))?\}$/.exec(SHORTHANDS[next] ?? next) ?? [];
    if (least === undefined) return match;
    tokens.shift();
    return repeated(match, Number(least), most ? Number(most) : Infinity);
  }

  function choice(tokens: string[]): Match {
    const branches: Match[][] = [];
    do {
      const terms: Match[] = [];
      while (!['|', ')', undefined].includes(tokens[0])) terms.push(term(tokens));
      branches.push(terms);
    } while (tokens.shift() === '|');
    return (text, starts) => [
      ...new Set(branches.flatMap((terms) => terms.reduce((places, match) => match(text, places), starts))),
    ];
  }

  const rules = new Map([...bodies].map(([name, body]) => [name, choice(body?.match(TOKEN) ?? [])]));
  return (text) => rules.get('root')?.(text, [0]).includes(text.length) ?? false;
}
