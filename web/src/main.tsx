import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries.ts';
import { router } from './router.tsx';
import { noteReturn } from './settings/accounts/sign-in-return.ts';
import { Confirmations } from './ui/confirm.tsx';
import { Toasts } from './ui/toast.tsx';
import './styles/index.css';

noteReturn();

createRoot(document.getElementById('root') ?? document.body).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={router} />
    <Confirmations />
    <Toasts />
  </QueryClientProvider>,
);
