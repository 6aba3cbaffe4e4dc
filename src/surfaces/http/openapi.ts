import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { ROUTES } from './api/index.ts';
import { Failure, type Route } from './api/route.ts';

/** The OpenAPI 3.1 document of the route table. `cookie` is the name of this server's sign-in cookie. */
export function openApiDocument(cookie: string): Record<string, unknown> {
  const schemas: Record<string, unknown> = {};

  /** Schemas that have an id move to the document's components. */
  function schemaOf(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
    const text = JSON.stringify(z.toJSONSchema(schema, { io })).replaceAll('#/$defs/', '#/components/schemas/');
    const { $schema: _, $defs, ...rest } = JSON.parse(text);
    Object.assign(schemas, $defs);
    return rest;
  }

  function parametersOf(path: string, { query }: Route): object[] {
    const { properties = {}, required = [] } = query ? schemaOf(query, 'input') : {};
    return [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(properties).map(([name, schema]) => ({
        name,
        in: 'query',
        required: required.includes(name),
        schema,
      })),
    ];
  }

  function operationOf(method: string, path: string, route: Route): object {
    const {
      summary,
      access,
      cookieOnly,
      body,
      upload,
      response,
      produces = response ? ['application/json'] : [],
    } = route;
    const sent = body
      ? { 'application/json': { schema: schemaOf(body, 'input') } }
      : upload && { 'application/octet-stream': {} };
    const shapes: Record<string, z.ZodType | undefined> = {
      'application/json': response,
      'text/event-stream': route.event,
    };
    const content = Object.fromEntries(
      produces.map((type) => [type, { schema: shapes[type] && schemaOf(shapes[type], 'output') }]),
    );
    return {
      operationId: `${method}${path.replace(/[\W_]+(\w?)/g, (_, letter: string) => letter.toUpperCase())}`,
      summary,
      ...(access === 'admin' && { description: 'For admins.' }),
      security:
        access === 'public'
          ? []
          : [...(route.tokenOnly ? [] : [{ cookie: [] }]), ...(cookieOnly ? [] : [{ token: [] }])],
      parameters: parametersOf(path, route),
      ...(sent && { requestBody: { required: true, content: sent } }),
      responses: {
        ...(produces.length > 0 ? { 200: { description: 'Done.', content } } : { 204: { description: 'Done.' } }),
        default: {
          description: 'Refused or failed.',
          content: { 'application/json': { schema: schemaOf(Failure, 'output') } },
        },
      },
    };
  }

  const paths: Record<string, Record<string, object>> = {};
  for (const [key, route] of Object.entries<Route>(ROUTES)) {
    const [method = '', path = ''] = key.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(method.toLowerCase(), path, route) };
  }
  const securitySchemes = {
    token: { type: 'http', scheme: 'bearer' },
    cookie: { type: 'apiKey', in: 'cookie', name: cookie },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Quiver', version: manifest.version },
    paths,
    components: { schemas, securitySchemes },
  };
}
