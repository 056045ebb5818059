import { signal } from "@preact/signals";

interface Question {
  title: string;
  detail: string;
  action: string;
  danger?: boolean;
}

const asked = signal<(Question & { answer(agreed: boolean): void }) | undefined>(undefined);

export function confirm(question: Question): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (agreed: boolean) => {
      asked.value = undefined;
      resolve(agreed);
    };
    asked.value = { ...question, answer };
  });
}

function open(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function Confirmation() {
  if (!asked.value) return null;
  const { title, detail, action, danger, answer } = asked.value;
  return (
    <dialog ref={open} aria-label={title} onClose={({ currentTarget }) => answer(currentTarget.returnValue === "yes")}>
      <h2>{title}</h2>
      <p class="muted">{detail}</p>
      <form method="dialog">
        <button type="submit" class="button">
          Cancel
        </button>
        <button type="submit" value="yes" class={danger ? "button danger" : "button primary"}>
          {action}
        </button>
      </form>
    </dialog>
  );
}
