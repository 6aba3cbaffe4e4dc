import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../src/core/errors.ts';
import { photoOf, stateOf } from '../src/tools/contacts/card.ts';
import { CONTACT } from '../src/tools/contacts/contact.ts';
import { edited } from '../src/tools/contacts/edit.ts';
import { exportContacts, importContacts } from '../src/tools/contacts/transfer.ts';
import { scratch } from './support/quiver.ts';

const cardOf = (version, ...lines) => ['BEGIN:VCARD', `VERSION:${version}`, ...lines, 'END:VCARD', ''].join('\r\n');
const fileOf = (text, encoding = 'utf8') => ({ path: 'people.vcf', content: Buffer.from(text, encoding) });
const all = async (data) => (await data.shelf(CONTACT).list({ byTitle: true, limit: 100 })).map((it) => it.state);

const APPLE = cardOf(
  '3.0',
  'N:Berg;Ada;;Dr.;',
  'EMAIL;type=INTERNET;type=WORK:ada@work.example',
  'item1.EMAIL;type=INTERNET;type=pref:ada@example.org',
  'item1.X-ABLabel:_$!<Other>!$_',
  'item2.URL:http\\://example.org',
  'BDAY;X-APPLE-OMIT-YEAR=1604:1604-05-04',
  'X-SHOE-SIZE;UNIT="eu;it:x":38',
  'PHOTO;ENCODING=b;TYPE=JPEG:/9j/AAAA',
  ' BBBB',
);

test('the cards that phones and mail programs export are read', async () => {
  const { data } = await scratch().app();
  const old = cardOf(
    '2.1',
    'FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=C3=85sa =C3=',
    '=96st',
    'ORG;CHARSET=Windows-1252:M\xfcller\x92s, Inc.;Sales',
    'TITLE;CHARSET=SHIFT_JIS;QUOTED-PRINTABLE:=8E=D0=92=B7',
    'NOTE;ENCODING=QUOTED-PRINTABLE:C:\\new=0D=0A=',
    ' second: line=',
    '',
    'TEL;HOME;VOICE:1',
    'TEL;CELL;PREF:2',
    'AGENT:',
    ...['BEGIN:VCARD', 'FN:Agent', 'TEL:3', 'END:VCARD'],
    'PHOTO;ENCODING=BASE64;JPEG:',
    '    /9j/AAAA',
    'BBBB',
    '',
  );
  const modern = cardOf(
    '4.0',
    'FN:Zo\xc3',
    ' \xab',
    'BDAY:--0203',
    'TEL;VALUE=uri;TYPE="work,voice";PREF=1:tel:+1-555-0100;ext=12',
    'ADR;TYPE=home:;;1 Mill Lane\\, Flat 2;York;;YO1;UK',
  );
  const text = `\xef\xbb\xbf${old}${APPLE.replaceAll('\r\n', '\r\r\n')}${modern.replaceAll('\r', '')}`;
  expect((await importContacts(data, [fileOf(text, 'latin1')])).skipped).toEqual([]);
  const people = await all(data);
  expect(people).toMatchObject([
    {
      ...{ name: 'Åsa Öst', organization: 'Müller’s, Inc., Sales', title: '社長', note: 'C:\\new\n second: line' },
      phones: [
        { value: '2', label: 'mobile' },
        { value: '1', label: 'home' },
      ],
    },
    {
      ...{ name: 'Dr. Ada Berg', birthday: '--05-04', urls: [{ value: 'http://example.org' }] },
      emails: [
        { value: 'ada@example.org', label: 'other' },
        { value: 'ada@work.example', label: 'work' },
      ],
    },
    {
      ...{ name: 'Zoë', birthday: '--02-03', phones: [{ value: '+1-555-0100 ext. 12', label: 'work' }] },
      addresses: [{ value: '1 Mill Lane, Flat 2, York, YO1, UK', label: 'home' }],
    },
  ]);
  for (const { raw } of people.slice(0, 2)) expect(photoOf(raw)).toBe('data:image/jpeg;base64,/9j/AAAABBBB');
});

test('a broken card stops nothing, importing twice adds nothing, and an export comes back the same', async () => {
  const { data } = await scratch().app();
  const cards = [
    APPLE,
    'BEGIN:VCARD\r\nFN:Cut off\r\n',
    cardOf('2.1', 'EMAIL:only@example.org'),
    cardOf('3.0', 'FN:M\xfcller'),
    cardOf('3.0', 'UID:1', 'FN:One'),
    cardOf('3.0', 'UID:1', 'FN:Another with that UID'),
  ];
  const files = [fileOf(cards.join(''), 'latin1'), fileOf('name,email')];
  const first = await importContacts(data, files);
  expect(first.imported).toEqual(['Dr. Ada Berg', 'only@example.org', 'One', 'Another with that UID']);
  expect(first.skipped.map(({ why }) => why).join('\n')).toMatch(
    /^Card 2: .*breaks off.*\nCard 4: .*UTF-8.*\n.*no vCard/,
  );
  expect(await importContacts(data, files)).toEqual({ imported: [], known: 4, skipped: first.skipped });

  const exported = [];
  for await (const file of exportContacts(data)) exported.push(file);
  expect(await importContacts(data, exported)).toEqual({ imported: [], known: 4, skipped: [] });
  const other = (await scratch().app()).data;
  await importContacts(other, exported);
  expect(await all(other)).toEqual(await all(data));
});

test('an edit touches only what it changes', () => {
  const raw = edited(APPLE, { emails: [{ value: 'ada@work.example', label: 'work' }], title: 'Head; of, it' });
  for (const kept of ['N:Berg;Ada;;Dr.;', 'UNIT="eu;it:x":38', '/9j/AAAABBBB', 'type=INTERNET;type=WORK:ada@work'])
    expect(raw).toContain(kept);
  expect(raw).not.toContain('item1');
  expect(stateOf(raw, '').title).toBe('Head; of, it');
});

test('any text comes back as it was written, and no text crashes the reader', () => {
  const piece = fc.constantFrom('a', ' ', '\\', 'n', ';', ',', ':', '=', '"', 'é', '😀', '\n', '\nEND:VCARD\n');
  const text = fc.string({ unit: piece, maxLength: 100, size: 'max' }).map((it) => `x${it}x`);
  fc.assert(
    fc.property(text, (note) => {
      const state = stateOf(edited(APPLE, { note, addresses: [{ value: note, label: 'summer house' }] }), '');
      expect(state).toMatchObject({ note, addresses: [{ value: note, label: 'summer house' }] });
    }),
    { seed: 1 },
  );
  fc.assert(
    fc.property(fc.nat(APPLE.length), text, (at, junk) => {
      try {
        stateOf(APPLE.slice(0, at) + junk + APPLE.slice(at), '');
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    { seed: 1 },
  );
});
