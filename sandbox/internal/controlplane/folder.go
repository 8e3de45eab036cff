package controlplane

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

const (
	kubeconfigFile = "kubeconfig"
	auditLogFile   = "audit.log"
	lockFile       = "sandbox.lock"
	logsFolder     = "logs"
	stateFolder    = "state"
)

// folder holds a sandbox's files. A janitor process deletes those that must not outlast the
// sandbox, so that they go even when it is killed.
type folder struct {
	path    string
	janitor *exec.Cmd
	// The janitor acts once this pipe is closed in this process and in every component.
	inUse *os.File
}

// openFolder claims path, or a new temporary folder if path is empty. Of a named folder, the logs
// stay behind.
func openFolder(path string) (f *folder, err error) {
	temporary := path == ""
	if temporary {
		path, err = os.MkdirTemp("", "landfall-sandbox-")
	} else {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return nil, err
	}
	f = &folder{}
	if f.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	lock, err := f.lock()
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }() // the janitor holds it from here on
	if err := f.reset(); err != nil {
		return nil, err
	}
	if temporary {
		return f, f.startJanitor(lock, f.path)
	}
	return f, f.startJanitor(lock, f.file(stateFolder), f.file(kubeconfigFile))
}

func (f *folder) lock() (*os.File, error) {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == lockFile }) {
		return nil, fmt.Errorf("%s holds other files: name a new or empty folder", f.path)
	}
	lock, err := os.OpenFile(f.file(lockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is in use by another sandbox: %w", f.path, err), lock.Close())
	}
	return lock, nil
}

// reset removes what an earlier sandbox left.
func (f *folder) reset() error {
	for _, name := range []string{kubeconfigFile, auditLogFile, logsFolder, stateFolder} {
		if err := os.RemoveAll(f.file(name)); err != nil {
			return err
		}
	}
	return errors.Join(os.Mkdir(f.file(logsFolder), 0o700), os.Mkdir(f.file(stateFolder), 0o700))
}

func (f *folder) startJanitor(lock *os.File, doomed ...string) error {
	unused, inUse, err := os.Pipe()
	if err != nil {
		return err
	}
	f.inUse = inUse
	f.janitor = exec.Command("/bin/sh", append([]string{"-c", `read -r line; rm -rf -- "$@"`, "sandbox-janitor"}, doomed...)...)
	f.janitor.Stdin = unused
	f.janitor.ExtraFiles = []*os.File{lock}
	f.janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return errors.Join(f.janitor.Start(), unused.Close())
}

func (f *folder) close() {
	_ = f.inUse.Close()
	_ = f.janitor.Wait() // rm has nobody to report to
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func (f *folder) state(name string) string { return filepath.Join(f.path, stateFolder, name) }

func (f *folder) log(component string) string {
	return filepath.Join(f.path, logsFolder, component+".log")
}
