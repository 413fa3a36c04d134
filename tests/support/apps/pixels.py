"""A Tk window, which has no accessibility tree. It appends what is submitted to the file that its argument names."""

import sys
import time
import tkinter as tk
from pathlib import Path

log, dark = Path(sys.argv[1]), "dark" in sys.argv
root = tk.Tk()
root.title("Ledger")
root.geometry("520x300+200+150")
root.option_add("*Font", "{DejaVu Sans} 11")
if dark:
    root.tk_setPalette(background="#202124", foreground="#e8eaed")


def submit(verb):
    with log.open("a", encoding="utf-8") as file:
        file.write(f"{verb} {customer.get()}\n")
    status.config(text=f"{verb} done")


def tick():
    clock.config(text=time.strftime("%H:%M:%S"))
    root.after(200, tick)


tk.Label(root, text="Customer").place(x=20, y=20)
customer = tk.Entry(root, width=24)
customer.place(x=130, y=20)
tk.Button(root, text="Approve", command=lambda: submit("Approve")).place(x=20, y=70)
tk.Button(root, text="Reject", command=lambda: submit("Reject")).place(x=160, y=70)
tk.Checkbutton(root, text="Urgent").place(x=20, y=120)
status = tk.Label(root, text="Waiting")
status.place(x=20, y=170)
clock = tk.Label(root)
clock.place(x=400, y=260)
tick()
root.mainloop()
