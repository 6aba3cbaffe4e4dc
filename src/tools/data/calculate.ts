import type { BigNumber, ConfigOptions, MathJsInstance, MathNode } from 'mathjs';

export interface Calculation {
  /** The expression as it was understood. */
  expression: string;
  result: string;
  exact: boolean;
}

/**
 * Evaluates with decimals while watching every intermediate value. A first pass finds how far the numbers reach
 * from the decimal point, and a second has digits enough for that. A value that fills them all was rounded.
 * This runs in another process, so it is self-contained: see `Job.run`.
 */
export function calculate(mathjs: { create(config: ConfigOptions): MathJsInstance }, source: string): Calculation {
  const BASE_PRECISION = 100;
  const GUARD_DIGITS = 10;
  const DIGITS_OF_PI = 1000;
  const MAX_DIGITS = 10_000;
  const MAX_RESULT_CHARS = 100_000;
  const FORBIDDEN = /^(import|createUnit|config|evaluate|parser?|compile|chain|reviver|resolve|simplify.*|help)$/;
  // These can round to a short number, as tanh(1000) does to 1, which leaves no trace.
  const ALWAYS_ROUNDED = ['tanh', 'coth', 'number'];
  // mathjs compares within a tolerance, which as a double cannot be finer than about 1e-300.
  const MAX_COMPARED_DIGITS = 140;
  const COMPARING = /^(floor|ceil|fix|round|x?gcd|lcm|invmod|compare|(un)?equal|smaller|larger|min$|max$|sort|median)/;

  function evaluate(precision: number) {
    const tolerance = 10 ** -Math.min(300, precision - 2 * GUARD_DIGITS);
    const math = mathjs.create({
      number: 'BigNumber',
      precision: Math.min(precision, DIGITS_OF_PI),
      relTol: tolerance,
      absTol: 0,
    });
    // Units are set up on first use, from pi, so that has to happen before the precision outgrows pi.
    math.unit('deg');
    math.config({ precision });
    const seen = { reach: 0, rounded: false, units: false, names: new Set<string>() };

    const observe = (value: unknown): unknown => {
      if (math.isBigNumber(value)) {
        if (!value.isFinite()) throw new Error('There is no finite result: it divides by zero, or is too large.');
        seen.reach = Math.max(seen.reach, Math.abs(value.e));
        seen.rounded ||= value.sd() > precision - GUARD_DIGITS;
        if (seen.reach >= MAX_DIGITS) throw new Error(`A number in it has more than ${MAX_DIGITS} digits.`);
      } else if (typeof value === 'number') seen.rounded ||= !Number.isSafeInteger(value);
      else if (math.isComplex(value)) seen.rounded = true;
      else if (math.isMatrix(value)) value.forEach(observe);
      else if (Array.isArray(value)) value.forEach(observe);
      else if (math.isUnit(value)) {
        seen.units = true;
        if (value.value !== null) observe(value.value);
      }
      return value;
    };
    const watched = (node: MathNode): MathNode => {
      if (math.isSymbolNode(node) && FORBIDDEN.test(node.name)) throw new Error(`${node.name} is not available.`);
      const name = math.isOperatorNode(node) ? node.fn : math.isFunctionNode(node) ? node.fn.name : undefined;
      if (name) seen.names.add(name);
      const inner = node.map(watched);
      const isNumber = math.isConstantNode(node) && math.isBigNumber(node.value);
      return name || isNumber ? new math.FunctionNode(new math.SymbolNode('observe'), [inner]) : inner;
    };
    // The built-in remainder goes by that tolerance, and is wrong for very long integers.
    const builtInMod = math.mod;
    const mod = (x: BigNumber, y: BigNumber): unknown =>
      math.isBigNumber(x) && math.isBigNumber(y) ? x.minus(y.times(x.div(y).floor())) : builtInMod(x, y);
    math.import({ observe, mod, ln: math.log }, { override: true });

    const tree = math.parse(source);
    const outcome: unknown = watched(tree).evaluate();
    const value = observe(math.isResultSet(outcome) ? outcome.entries.at(-1) : outcome);
    if (value === undefined || typeof value === 'function')
      throw new Error('It has no value. Give it like sqrt(2) * 3.');
    return { math, tree, value, precision, ...seen };
  }

  const first = evaluate(BASE_PRECISION);
  const comparing = [...first.names].find((name) => COMPARING.test(name));
  if (comparing && first.reach > MAX_COMPARED_DIGITS) {
    throw new Error(`${comparing} takes numbers of up to ${MAX_COMPARED_DIGITS} digits.`);
  }
  const final = evaluate(BASE_PRECISION + 2 * first.reach + 2 * GUARD_DIGITS);
  const { math } = final;
  // A value that moves away as the precision grows is rounding noise, as in sin(pi), or its inverse, as in tan(pi/2).
  const noise = first.reach + GUARD_DIGITS;
  // Conversion factors and complex numbers are doubles.
  const digits = final.units || !math.isBigNumber(final.value) ? 14 : 20;
  let exact = !final.rounded && !ALWAYS_ROUNDED.some((name) => final.names.has(name));

  const show = (value: number | BigNumber): string => {
    const decimal = math.bignumber(value);
    if (!decimal.isFinite() || (final.rounded && decimal.e > noise)) throw new Error('There is no finite result.');
    if (final.units && decimal.sd() > digits && !decimal.isInteger()) exact = false;
    if (exact) return decimal.toFixed();
    if (decimal.e < -noise) return '0';
    return math.format(decimal, { precision: digits, lowerExp: -7, upperExp: digits });
  };
  const result = math.format(final.value, show);
  if (result.length > MAX_RESULT_CHARS) throw new Error(`The result has more than ${MAX_RESULT_CHARS} characters.`);
  return { expression: final.tree.toString({ lowerExp: -20, upperExp: 40 }), result, exact };
}
