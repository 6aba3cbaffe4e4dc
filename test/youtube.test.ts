import { expect, test } from 'vitest';
import { channelNamed, videoNamed } from '../src/tools/web/youtube/address.ts';
import { call, runScript } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { site } from './support/site.ts';

const ID = 'aqz-KE-bpKQ';
const WATCH = `https://www.youtube.com/watch?v=${ID}`;
const CHANNEL = `UC${'a'.repeat(22)}`;
const json = (value) => ({ type: 'application/json', body: JSON.stringify(value) });
const track = (languageCode, kind) => ({
  baseUrl: `https://www.youtube.com/api/timedtext?lang=${languageCode}${kind ?? ''}&fmt=srv3`,
  languageCode,
  kind,
});
const entry = (title, id, published) =>
  `<entry><title>${title}</title><link rel="alternate" href="https://www.youtube.com/watch?v=${id}"/><published>${published}</published></entry>`;
const section = (sectionIdentifier, token) => ({
  itemSectionRenderer: {
    sectionIdentifier,
    contents: [{ continuationItemRenderer: { continuationEndpoint: { continuationCommand: { token } } } }],
  },
});
const COMMENT = {
  properties: { content: { content: 'Poor rabbit.' }, publishedTime: '2 years ago' },
  author: { displayName: '@viewer' },
  toolbar: { likeCountNotliked: '1.2K' },
};

async function setUp() {
  const youtube = await site({
    '/youtubei/v1/player': ({ body }) =>
      JSON.parse(body).videoId === ID
        ? json({
            playabilityStatus: { status: 'OK' },
            videoDetails: { title: 'Bunny', author: 'Studio', lengthSeconds: '3725', viewCount: '1234567' },
            captions: {
              playerCaptionsTracklistRenderer: { captionTracks: [track('de'), track('en', 'asr'), track('en-GB')] },
            },
          })
        : json({ playabilityStatus: { status: 'LOGIN_REQUIRED', reason: 'This video is private' } }),
    '/api/timedtext': ({ url }) =>
      json({
        events: [
          { tStartMs: 0 },
          { tStartMs: 1000, segs: [{ utf8: 'Good' }, { utf8: ' morning' }] },
          { tStartMs: 4000, segs: [{ utf8: 'to\nyou' }] },
          { tStartMs: 65_000, segs: [{ utf8: url.split('?')[1] }] },
        ],
      }),
    '/youtubei/v1/next': ({ body }) =>
      JSON.parse(body).continuation === 'comments'
        ? json({
            frameworkUpdates: { entityBatchUpdate: { mutations: [{ payload: { commentEntityPayload: COMMENT } }] } },
          })
        : json({ contents: [section('related-items', 'related'), section('comment-item-section', 'comments')] }),
    '/youtubei/v1/navigation/resolve_url': json({ endpoint: { browseEndpoint: { browseId: CHANNEL } } }),
    '/feeds/videos.xml': {
      type: 'text/xml',
      body: `<feed><title>Studio</title>${entry('Old', 'b'.repeat(11), '2025-01-01T00:00:00+00:00')}${entry('Bunny', ID, '2026-01-01T00:00:00+00:00')}</feed>`,
    },
  });
  const machine = scratch({ diary: 'Dear diary' });
  machine.configure({ youtube: { base_url: youtube.url } });
  const ask = async (action, url, more = {}) => (await machine.call('youtube_tool', { action, url, ...more })).text;
  return { youtube, machine, ask };
}

test('details, a transcript in the spoken language, comments and the latest video', async () => {
  const { youtube, ask } = await setUp();
  expect(await ask('metadata', WATCH)).toBe(`# Bunny\n${WATCH}\n\nChannel: Studio\nLength: 1:02:05\nViews: 1,234,567`);
  expect(await ask('transcript', WATCH)).toContain('[0:01] Good morning to you\n\n[1:05] lang=en-GB&fmt=json3');
  expect(await ask('transcript', WATCH, { language: 'de' })).toContain('lang=de');
  expect(await ask('transcript', WATCH, { language: 'fr' })).toContain('Give one of: de, en, en-GB.');
  expect(await ask('comments', WATCH)).toContain('@viewer, 2 years ago, 1.2K likes:\nPoor rabbit.');
  expect(await ask('latest_channel_video', '@studio')).toContain(`Latest: [Bunny](${WATCH}), 2026-01-01`);
  expect(youtube.requests.at(-1).url).toBe(`/feeds/videos.xml?channel_id=${CHANNEL}`);
  expect(await ask('transcript', 'b'.repeat(11))).toContain('This video is private');
  expect(await ask('metadata', `https://videos.example/watch?v=${ID}`)).toContain('is not a YouTube video');
  youtube.pages['/youtubei/v1/player'] = { status: 429 };
  expect(await ask('metadata', WATCH)).toContain('limits requests');
  youtube.pages['/youtubei/v1/player'] = '<p>Before you continue';
  expect(await ask('metadata', WATCH)).toContain('a form that Quiver does not know');
});

test('a video and a channel may be named in any usual way', () => {
  const videos = [ID, `youtu.be/${ID}?t=4`, `https://m.youtube.com/shorts/${ID}`, `${WATCH}&list=PL1#t=3`];
  expect(videos.map((it) => videoNamed(it).id)).toEqual(Array(4).fill(ID));
  const channels = ['studio', '@studio', 'youtube.com/@studio/videos', CHANNEL];
  expect(channels.map((it) => channelNamed(it).id)).toEqual([...Array(3).fill('@studio'), `channel/${CHANNEL}`]);
});

test('once a file has been read, an id or a channel that the model made up asks', async () => {
  const { youtube, machine } = await setUp();
  const use = (action, url) => call('youtube_tool', { action, url });
  const { outcomes } = await runScript(await machine.app(), `See https://youtu.be/${ID}`, [
    call('read_file', { path: 'diary' }),
    use('metadata', `https://youtu.be/${ID}`),
    use('transcript', ID),
    use('metadata', 'Dear_diary_'),
    use('latest_channel_video', '@Dear_diary'),
    'ok',
  ]);
  expect(outcomes).toEqual(['ok', 'ok', 'ok', 'unattended', 'unattended']);
  expect(JSON.stringify(youtube.requests)).not.toContain('Dear');
});
