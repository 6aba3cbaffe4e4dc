/** One byte a pixel, row by row. */
export interface Grey {
  width: number;
  height: number;
  data: Uint8Array;
}

/** Turns light text on a dark ground into what OCR was trained on. */
export function onLightGround(image: Grey): Grey {
  const dark = image.data.reduce((sum, value) => sum + Number(value < 110), 0);
  return dark > image.data.length / 2 ? { ...image, data: image.data.map((value) => 255 - value) } : image;
}

/** Bilinear. */
export function enlarged({ width, height, data }: Grey, factor: number): Grey {
  const large = { width: width * factor, height: height * factor, data: new Uint8Array(data.length * factor ** 2) };
  const at = (x: number, y: number): number => data[Math.min(y, height - 1) * width + Math.min(x, width - 1)] ?? 0;
  for (let y = 0; y < large.height; y++) {
    const [top, down] = [Math.floor(y / factor), (y % factor) / factor];
    for (let x = 0; x < large.width; x++) {
      const left = Math.floor(x / factor);
      const across = (x % factor) / factor;
      const upper = at(left, top) * (1 - across) + at(left + 1, top) * across;
      const lower = at(left, top + 1) * (1 - across) + at(left + 1, top + 1) * across;
      large.data[y * large.width + x] = upper * (1 - down) + lower * down;
    }
  }
  return large;
}

export function asPgm({ width, height, data }: Grey): Buffer {
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data]);
}
