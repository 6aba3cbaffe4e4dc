export default async (_owner) => ({
  ids: {},
  inputs: {
    'POST /api/speech/transcriptions': new TextEncoder().encode('Mine'),
    'PUT /api/speech/settings': { model: '/mine.bin' },
  },
  reads: ['speech', 'speech/settings'],
});
