package exec

import (
	"fmt"
	"io"
	"os"
	osexec "os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestToolReadsTheTerminal(t *testing.T) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	defer keyboard.Close()
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	tty, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	// The shell's own read succeeds only if the terminal was handed back.
	session := osexec.Command("sh", "-c", `"$0" host 'read a; echo "tool got $a"'; read b; echo "shell got $b"`, os.Args[0])
	session.Stdin, session.Stdout = tty, tty
	session.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := session.Start(); err != nil {
		t.Fatal(err)
	}
	tty.Close()
	if _, err := keyboard.WriteString("one\ntwo\n"); err != nil {
		t.Fatal(err)
	}
	screen, _ := io.ReadAll(keyboard) // ends with EIO when the session does
	_ = session.Wait()
	if !strings.Contains(string(screen), "tool got one") || !strings.Contains(string(screen), "shell got two") {
		t.Errorf("the screen shows %q", screen)
	}
}
