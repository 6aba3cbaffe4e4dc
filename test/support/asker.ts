/** A user who gives these answers in turn. `questions` collects what they were asked. */
export function answering(...answers) {
  const questions = [];
  const next = async (question) => {
    const answer = answers[questions.push(question) - 1];
    if (answer === undefined) throw new Error(`Nobody expected this question: ${JSON.stringify(question)}`);
    return answer;
  };
  const verdict = async (question) => {
    const answer = await next(question);
    return ['once', 'session', 'always'].includes(answer) ? { kind: answer } : { kind: 'no', reason: answer };
  };
  return { questions, approve: verdict, review: verdict, clarify: next };
}
