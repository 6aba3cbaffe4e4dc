import { execFileSync } from 'node:child_process';
import { serve } from './hub.ts';
import { needsProgram } from './programs.ts';

export const SENTENCE = 'Please remember to call the doctor tomorrow morning.';

/** Puts `said.wav` in the machine's workspace. Gives a way to run ffmpeg there. */
export function speak(context, machine, text = SENTENCE) {
  for (const program of ['ffmpeg', 'espeak-ng'])
    needsProgram(context, program, `Install it with \`apt-get install ${program}\`.`);
  execFileSync('espeak-ng', ['-v', 'en-us', '-s', '140', '-w', machine.path('said.wav'), text]);
  return (args) => execFileSync('ffmpeg', ['-v', 'error', ...args.split(' ')], { cwd: machine.workspace });
}

/** A stand-in for `/v1/audio/transcriptions`. `answer` gives a body, or `[status, body]`. */
export async function transcriber(answer) {
  const requests = [];
  const origin = await serve(async (request, response) => {
    const form = await new Response(Buffer.concat(await request.toArray()), { headers: request.headers }).formData();
    const { file, ...fields } = Object.fromEntries(form);
    const asked = {
      ...fields,
      path: request.url,
      key: request.headers.authorization,
      seconds: (file.size - 44) / 32_000,
    };
    requests.push(asked);
    const given = await answer(asked, requests.length);
    const [status, body] = Array.isArray(given) ? given : [200, given];
    response.writeHead(status).end(JSON.stringify(body));
  });
  return { url: `${origin}/v1`, requests };
}
