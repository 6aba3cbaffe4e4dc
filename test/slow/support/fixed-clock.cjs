// Preloaded into Quiver, so that the time that it tells the model is always FIXED_TIME.
const { get } = Object.getOwnPropertyDescriptor(Intl.DateTimeFormat.prototype, 'format');

Object.defineProperty(Intl.DateTimeFormat.prototype, 'format', {
  get() {
    return () => get.call(this)(new Date(process.env.FIXED_TIME));
  },
});
