// Generated tool lists, `{server: [tool, …]}`, for the tests and the benchmark of selection.
const VERBS = 'list get create update delete search export archive approve compare'.split(' ');
const THINGS =
  'invoice ticket shipment playlist recipe sensor lease voucher itinerary dashboard roster warranty parcel podcast vineyard telescope mortgage pipeline cluster campaign'.split(
    ' ',
  );
const SYLLABLES = 'ka lo mi ru ze ta vo ni bu xe'.split(' ');

const wordFor = (number) => Array.from(String(number).padStart(3, '0'), (digit) => SYLLABLES[digit]).join('');

export function generatedCatalog(servers, each) {
  const tool = (server, n) => {
    const [verb, thing] = [VERBS[n % 10], THINGS[(server * 7 + Math.floor(n / 10)) % 20]];
    return {
      name: `${verb}_${thing}${n < 200 ? '' : `_${wordFor(n)}`}`,
      description: `Use this to ${verb} a ${thing} in the ${wordFor(server)} workspace of the current user. Returns its ${wordFor(server * each + n)} record, with the status, the owner and the date of the last change.`,
      inputSchema: {
        type: 'object',
        properties: { id: { type: 'string', description: `The id of the ${thing}` }, limit: { type: 'integer' } },
        required: ['id'],
      },
    };
  };
  return Object.fromEntries(
    Array.from({ length: servers }, (_, server) => [
      wordFor(server),
      Array.from({ length: each }, (_, n) => tool(server, n)),
    ]),
  );
}
