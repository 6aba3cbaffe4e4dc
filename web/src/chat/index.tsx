import type { ReactNode } from 'react';
import { PageHeader } from '../ui/page.tsx';

export function NewChatPage(): ReactNode {
  return <PageHeader title="New chat" />;
}

export function ChatPage(): ReactNode {
  return <PageHeader title="Chat" />;
}
