import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import type { ErrorObject, Options, ValidateFunction } from 'ajv';
import type { JsonSchema } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';

/** For compiling a schema, and for checking one call. Real ones take a few milliseconds. */
const TIME_LIMIT_MS = 1000;
const MAX_PROBLEM = 200;
const MAX_CHOICES = 30;

/** Formats are the server's to judge, and many servers' patterns are not valid as Unicode expressions. */
const OPTIONS: Options = {
  ...{ strict: false, validateSchema: false, validateFormats: false, meta: false, logger: false },
  ...{ allErrors: true, ownProperties: true, inlineRefs: false },
  code: { optimize: false },
};

/** A call is resolved synchronously, so the validator cannot come by `import()`. */
const require = createRequire(import.meta.url);

/** Undefined when `work` throws or runs out of time. Only `vm` can interrupt a regular expression. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return runInNewContext('work()', { work }, { timeout: TIME_LIMIT_MS });
  } catch {
    return undefined;
  }
}

function compile({ $schema, $async: _, ...schema }: JsonSchema): ValidateFunction | undefined {
  const { Ajv2019 }: typeof import('ajv/dist/2019.js') = require('ajv/dist/2019.js');
  const { Ajv2020 }: typeof import('ajv/dist/2020.js') = require('ajv/dist/2020.js');
  // The 2019 dialect reads drafts 4 to 7 as well. It differs from 2020 in how a tuple is written.
  const dialects = /draft-0|2019/.test(String($schema)) ? [Ajv2019, Ajv2020] : [Ajv2020, Ajv2019];
  return attempt(() => {
    for (const Dialect of dialects) {
      for (const unicodeRegExp of [true, false]) {
        const ajv = new Dialect({ ...OPTIONS, unicodeRegExp }).removeKeyword('id');
        const validate = attempt(() => ajv.compile(schema));
        if (validate) return validate;
      }
    }
    return undefined;
  });
}

function problemOf({ instancePath, keyword, params, message }: ErrorObject): string {
  const path = instancePath.split('/').slice(1);
  const at = (text: string, ...more: string[]): string =>
    oneLine([[...path, ...more].join('.'), text].filter(Boolean).join(': '), MAX_PROBLEM);
  if (keyword === 'required') return at('missing', params.missingProperty);
  if (keyword === 'additionalProperties') return at('no such argument', params.additionalProperty);
  if (keyword === 'unevaluatedProperties') return at('no such argument', params.unevaluatedProperty);
  if (keyword === 'const') return at(`must be ${JSON.stringify(params.allowedValue)}`);
  if (keyword === 'enum') return at(`must be one of ${JSON.stringify(params.allowedValues.slice(0, MAX_CHOICES))}`);
  return at(message ?? 'not valid');
}

/**
 * Says what is wrong with a call's arguments, and changes nothing in them. Where `original` is broken or too slow,
 * only the `outline` of it is checked, and the server judges the rest.
 */
export function validatorFor(original: JsonSchema, outline: () => JsonSchema): (input: unknown) => string[] {
  const check = (validate: ValidateFunction | undefined, input: unknown): string[] | undefined =>
    validate && attempt(() => (validate(input) ? [] : [...new Set(validate.errors?.map(problemOf))]));
  let whole = compile(original);
  let rough: ValidateFunction | undefined;
  return (input) => {
    const problems = check(whole, input);
    if (problems) return problems;
    whole = undefined;
    rough ??= compile(outline());
    return check(rough, input) ?? [];
  };
}
