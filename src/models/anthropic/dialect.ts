import type { Dialect } from '../remote/dialect.ts';
import { EventReader } from './reply.ts';
import { requestBody } from './request.ts';

export const anthropic: Dialect = {
  title: "Anthropic's Messages API",
  path: '/v1/messages',
  framing: 'events',
  picturesInResults: true,
  body: requestBody,
  reader: (onDelta) => new EventReader(onDelta),
};
