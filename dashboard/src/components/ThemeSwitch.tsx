import { Monitor, Moon, Sun } from "lucide-react";
import { useLayoutEffect, useState } from "react";

const STORED = "pilot.theme";
const THEMES = [
  ["light", "Light theme", Sun],
  ["system", "System theme", Monitor],
  ["dark", "Dark theme", Moon],
] as const;

export function ThemeSwitch() {
  const [theme, setTheme] = useState(localStorage.getItem(STORED) ?? "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem(STORED, theme);
  }, [theme]);
  return (
    <div className="segments icons" role="group" aria-label="Theme">
      {THEMES.map(([name, label, Icon]) => (
        <button
          key={name}
          aria-label={label}
          title={label}
          aria-pressed={theme === name}
          onClick={() => setTheme(name)}
        >
          <Icon />
        </button>
      ))}
    </div>
  );
}
