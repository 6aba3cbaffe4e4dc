/** A stand-in for Telegram's Bot API that refuses what its documentation says it refuses. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished, vi } from 'vitest';

export const TOKEN = '7000000001:AAstandInTokenForTheTests_0123456789';
const TAGS = ['b', 'i', 'u', 's', 'a', 'code', 'pre', 'blockquote'];
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&quot;': '"' };

const refusal = (error_code, description, parameters = undefined) => ({ error_code, description, parameters });
const bad = (why) => refusal(400, `Bad Request: ${why}`);

/** What a message shows. It throws where Telegram would refuse it, or would drop some of its formatting. */
export function shownBy({ text: raw, parse_mode }) {
  const open = [];
  let tags = 0;
  const text = !parse_mode
    ? raw
    : raw.replace(/<(\/?)(\w+)(?: (?:href|class)="[^"<>]*")?>|&\w+;|[<>&]/g, (found, closes, name) => {
        if (ENTITIES[found]) return ENTITIES[found];
        const isValid = TAGS.includes(name) && (!closes || open.pop() === name);
        if (!isValid || ++tags > 200) throw bad(`can't parse entities: ${found}`);
        if (!closes) open.push(name);
        return '';
      });
  if (open.length > 0) throw bad("can't parse entities: can't find end tag");
  if (!text.isWellFormed()) throw bad('strings must be encoded in UTF-8');
  if (!text.trim()) throw bad('message text is empty');
  if (text.length > 4096 || Buffer.byteLength(raw) > 32_768) throw bad('message is too long');
  return text;
}

function buttonsOf({ reply_markup }) {
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  if (buttons.some((it) => !it.text || Buffer.byteLength(it.callback_data) > 64)) throw bad('BUTTON_DATA_INVALID');
  return buttons;
}

/** grammY leaves the names in its parts unquoted, which `formData()` does not take. */
function uploadIn(bytes) {
  const form = bytes.toString('latin1');
  const [, name, content] = /filename=([^\r]*)\r\n[^\r]*\r\n\r\n(.*)\r\n--[^\r]*--\r\n$/s.exec(form);
  return { chat_id: Number(/name="chat_id"\r\n\r\n(\d+)/.exec(form)[1]), name, bytes: Buffer.from(content, 'latin1') };
}

/**
 * `calls` has every request, with `refused` where it was. `refuse(fits, …)` fails the next call that fits.
 * `person(id)` is someone with a private chat.
 */
export async function botApi() {
  const [calls, messages, planned, files] = [[], [], [], new Map()];
  const state = { updates: [], history: [], poller: undefined, quietUntil: 0, next: 1 };
  const find = ({ chat_id, message_id }) => {
    const message = messages.find((it) => it.chat === chat_id && it.id === message_id);
    if (!message) throw bad('message to edit not found');
    return message;
  };
  const add = (chat, fields) => ({ message_id: messages[messages.push({ id: state.next++, chat, ...fields }) - 1].id });
  const methods = {
    getMe: () => ({ id: 7000000001, is_bot: true, first_name: 'Quiver', username: 'quiver_test_bot' }),
    setMyCommands: () => true,
    sendChatAction: () => true,
    answerCallbackQuery({ text = '' }) {
      if (text.length > 200) throw bad('MESSAGE_TOO_LONG');
      return true;
    },
    async getUpdates({ offset = 0, timeout = 0 }, response) {
      state.poller?.reject(refusal(409, 'Conflict: terminated by other getUpdates request'));
      state.updates = state.updates.filter(({ update_id }) => update_id >= offset);
      if (state.updates.length === 0 && timeout > 0) {
        await new Promise((resolve, reject) => {
          state.poller = { resolve, reject };
          response.on('close', resolve);
        });
      }
      return state.updates.slice(0, 100);
    },
    sendMessage: (body) => add(body.chat_id, { text: shownBy(body), html: body.text, buttons: buttonsOf(body) }),
    editMessageText(body) {
      const message = find(body);
      if (message.html === body.text) throw bad('message is not modified');
      Object.assign(message, { text: shownBy(body), html: body.text, buttons: buttonsOf(body) });
      return true;
    },
    editMessageReplyMarkup(body) {
      const message = find(body);
      if (message.buttons.length + buttonsOf(body).length === 0) throw bad('message is not modified');
      message.buttons = buttonsOf(body);
      return true;
    },
    deleteMessage: (body) => Boolean(messages.splice(messages.indexOf(find(body)), 1)),
    sendDocument({ chat_id, name, bytes }) {
      if (bytes.length > 50 * 2 ** 20) throw refusal(413, 'Request Entity Too Large');
      if (bytes.length === 0) throw bad('file must be non-empty');
      return add(chat_id, { text: '', buttons: [], file: { name, bytes } });
    },
    getFile({ file_id }) {
      if (files.get(file_id).length > 20 * 2 ** 20) throw bad('file is too big');
      return { file_id, file_path: file_id };
    },
  };

  const server = createServer(async (request, response) => {
    const bytes = Buffer.concat(await request.toArray().catch(() => []));
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(request.url) ?? [];
    if (isFile && token === TOKEN) return response.end(files.get(method));
    const body = method === 'sendDocument' ? uploadIn(bytes) : JSON.parse(bytes.toString() || '{}');
    const call = { method, body, refused: undefined };
    calls.push(call);
    try {
      if (token !== TOKEN) throw refusal(401, 'Unauthorized');
      if (body.chat_id && Date.now() < state.quietUntil) throw refusal(429, 'Too early', { retry_after: 1 });
      const index = planned.findIndex(({ fits }) => fits(call));
      if (index >= 0) {
        const [{ error }] = planned.splice(index, 1);
        state.quietUntil = Date.now() + 1000 * (error.parameters?.retry_after ?? 0);
        throw error;
      }
      response.end(JSON.stringify({ ok: true, result: await methods[method](body, response) }));
    } catch (error) {
      call.refused = error.description ?? String(error);
      response.writeHead(error.error_code ?? 500).end(JSON.stringify({ ok: false, ...error }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  function push(fields) {
    const update = { update_id: state.next++, ...fields };
    state.updates.push(update);
    state.history.push(update);
    state.poller?.resolve();
    return update.update_id;
  }
  const until = (look) =>
    vi.waitFor(
      () => {
        const found = look();
        if (!found) throw new Error(`Still waiting after ${JSON.stringify(calls.slice(-5)).slice(0, 3000)}`);
        return found;
      },
      { timeout: 30_000, interval: 10 },
    );

  function person(id, chat = { id, type: 'private' }) {
    const from = { id, is_bot: false, first_name: `Person ${id}` };
    const got = () => messages.filter((it) => it.chat === chat.id);
    const given = new Set();
    return {
      got,
      say: (text, more = {}) => push({ message: { message_id: state.next++, from, chat, text, ...more } }),
      /** The first message with this text that was not given before. */
      async sees(text) {
        const message = await until(() => got().find((it) => !given.has(it) && it.text.includes(text)));
        given.add(message);
        return message;
      },
      /** Gives what Quiver answers to the press. */
      async press({ id: message_id, buttons }, label) {
        const query = String(state.next++);
        const message = { message_id, chat, reply_markup: { inline_keyboard: [buttons] } };
        push({
          callback_query: { id: query, from, message, data: buttons.find((it) => it.text === label).callback_data },
        });
        return (await until(() => calls.find(({ body }) => body.callback_query_id === query))).body.text;
      },
    };
  }

  return {
    ...{ calls, person, until },
    url: `http://127.0.0.1:${server.address().port}`,
    refuse: (fits, ...error) => planned.push({ fits, error: refusal(...error) }),
    /** As if Telegram had never been told that any update was taken. */
    forgetOffset() {
      state.updates = [...state.history];
    },
    upload(bytes) {
      const file_id = `file${state.next++}`;
      files.set(file_id, bytes);
      return { file_id, file_size: bytes.length };
    },
  };
}
