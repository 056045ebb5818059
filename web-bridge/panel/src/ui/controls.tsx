import type { DescEnum } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Step } from "../state/jobs.js";
import { formatEnumName } from "./format.js";
import { Icon, type IconName } from "./icons.js";

export interface Command {
  icon: IconName;
  label: string;
  run(): unknown;
  pressed?: boolean;
}

export function IconButton({ icon, label, run, pressed }: Command) {
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} aria-pressed={pressed} onClick={run}>
      <Icon name={icon} />
    </button>
  );
}

export function Menu({ label, commands }: { label: string; commands: Command[] }) {
  const id = useId();
  return (
    <>
      <button
        type="button"
        class="icon-button"
        title={label}
        aria-label={label}
        popovertarget={id}
        onClick={({ currentTarget }) => place(currentTarget, document.getElementById(id))}
      >
        <Icon name="more" />
      </button>
      <div id={id} class="menu" popover="auto">
        {commands.map(({ icon, label, run, pressed }, index) => (
          <button
            key={label}
            onKeyDown={handleMenuKey}
            type="button"
            autofocus={index === 0}
            popovertarget={id}
            popovertargetaction="hide"
            aria-pressed={pressed}
            onClick={run}
          >
            <Icon name={icon} />
            <span>{label}</span>
            {pressed && <Icon name="check" />}
          </button>
        ))}
      </div>
    </>
  );
}

function handleMenuKey(event: KeyboardEvent): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const item = event.currentTarget as HTMLElement;
  const items = [...(item.parentElement?.querySelectorAll<HTMLElement>("button") ?? [])];
  items.at((items.indexOf(item) + (event.key === "ArrowDown" ? 1 : -1)) % items.length)?.focus();
}

/** Opens a menu towards the middle of the window. */
function place(button: HTMLElement, menu: HTMLElement | null): void {
  const { top, bottom, right } = button.getBoundingClientRect();
  const [above, below] = top > innerHeight / 2 ? ["auto", `${innerHeight - top + 8}px`] : [`${bottom + 8}px`, "auto"];
  menu?.style.setProperty("inset", `${above} min(${innerWidth - right}px, 100vw - 228px) ${below} auto`);
  menu?.style.setProperty("max-height", `${Math.max(top, innerHeight - bottom) - 16}px`);
}

export function Progress({ step }: { step: Step }) {
  return (
    <div class="progress" role="status">
      <span>{step.message}</span>
      <div class="track" data-unknown={step.fraction === undefined}>
        <div style={{ width: `${(step.fraction ?? 0.3) * 100}%` }} />
      </div>
    </div>
  );
}

/** Errors put commands between backticks. */
export function Explanation({ message, remedy }: { message: string; remedy?: string }) {
  const renderCodeSpans = (text: string) =>
    text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part));
  return (
    <>
      <p>{renderCodeSpans(message)}</p>
      {remedy && <p class="muted">{renderCodeSpans(remedy)}</p>}
    </>
  );
}

export function Problem({
  error,
  children,
}: {
  error: { message: string; remedy: string };
  children?: ComponentChildren;
}) {
  return (
    <div class="problem" role="status">
      <Explanation {...error} />
      {children}
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** One line of text and its button. */
export function LineForm(props: { label: string; placeholder: string; action: string; run(text: string): unknown }) {
  return (
    <form
      class="line"
      onSubmit={(event) => {
        event.preventDefault();
        props.run(String(new FormData(event.currentTarget).get("text")));
      }}
    >
      <input
        name="text"
        aria-label={props.label}
        placeholder={props.placeholder}
        autocomplete="off"
        spellcheck={false}
      />
      <button type="submit" class="button">
        {props.action}
      </button>
    </form>
  );
}

/** The values of a protobuf enum. Its zero is shown only while nothing is known. */
export function EnumSelect(props: {
  id?: string;
  label: string;
  schema: DescEnum;
  value: number;
  pick(value: number): unknown;
}) {
  const { id, label, schema, value, pick } = props;
  return (
    <select
      id={id}
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => pick(Number(currentTarget.value))}
    >
      {schema.values.map(({ number }) => (
        <option key={number} value={number} hidden={number === 0} disabled={number === 0}>
          {number === 0 ? "Unknown" : formatEnumName(schema, number)}
        </option>
      ))}
    </select>
  );
}
