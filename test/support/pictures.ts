import { crc32 } from 'node:zlib';
import sharp from 'sharp';

export const plain = (background, width = 64, height = 48) =>
  sharp({ create: { width, height, channels: 3, background } });

/** Twelve megapixels, with a location. It is stored on its side: upright, it is red above and blue below. */
export async function phonePhoto() {
  return plain('blue', 4000, 3000)
    .composite([{ input: { create: { width: 2000, height: 3000, channels: 3, background: 'red' } }, left: 0, top: 0 }])
    .withMetadata({ orientation: 6 })
    .withExifMerge({ IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '59/1 54/1 0/1' } })
    .jpeg()
    .toBuffer();
}

/** A small PNG whose header claims 900 megapixels. */
export async function pixelBomb() {
  const png = await plain('white').png().toBuffer();
  png.writeUInt32BE(30_000, 16);
  png.writeUInt32BE(30_000, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  return png;
}

export const HEIC = Buffer.from('\0\0\0\x18ftypheic\0\0\0\0mif1heic', 'latin1');

/** One page that is green but for a line of text. */
export function greenPdf(text) {
  const content = `0 1 0 rg 0 0 300 200 re f 0 g BT /F1 12 Tf 20 20 Td (${text}) Tj ET`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>',
    `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R/Size 6>>\n%%EOF\n`);
}

/** The pictures in a request to an OpenAI-compatible server. */
export const picturesSent = ({ messages }) =>
  messages
    .flatMap(({ content }) => content)
    .flatMap((part) => (part.image_url ? [Buffer.from(part.image_url.url.split(',')[1], 'base64')] : []));

/** The strongest primary colour near the top of a picture. */
export async function colourOf(bytes) {
  const pixel = await sharp(bytes).extract({ left: 5, top: 5, width: 1, height: 1 }).removeAlpha().raw().toBuffer();
  return ['red', 'green', 'blue'][pixel.indexOf(Math.max(...pixel))];
}

export const coloursSent = (request) => Promise.all(picturesSent(request).map(colourOf));
