// Preloaded into Quiver's processes. It shifts `Date` by the milliseconds in a file, which a test may rewrite.
const { readFileSync } = require('node:fs');

const RealDate = Date;
const file = process.env.QUIVER_TEST_CLOCK;
const now = () => RealDate.now() + Number(readFileSync(file, 'utf8'));

if (file) {
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [now()], made),
    apply: () => new RealDate(now()).toString(),
    get: (target, key) => (key === 'now' ? now : target[key]),
  });
}
