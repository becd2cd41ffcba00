; Removes what the programs in $INSTDIR have written to the user's registry. Each data folder has
; entries of its own, so they are recognised by their commands and not by their names.

!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
; Task Manager keeps its switch for each entry here.
!define APPROVED_KEY "Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
!define IDENTITIES_KEY "Software\Classes\AppUserModelId"
!define CLASSES_KEY "Software\Classes\CLSID"

; Opens an ${If} that is true if the command starts one of our programs. The caller closes it with
; ${EndIf}. It overwrites $8 and $9.
!macro IfOurCommand command
  StrLen $8 '"$INSTDIR\agentnotify'
  StrCpy $9 ${command} $8
  ${If} $9 == '"$INSTDIR\agentnotify'
!macroend

; Removes the entries that start our programs at login.
;
; $0 an index    $1 an entry's name    $2 its command
Function un.RemoveLoginEntries
  StrCpy $0 0
  ${Do}
    ClearErrors
    EnumRegValue $1 HKCU "${RUN_KEY}" $0
    ${IfThen} ${Errors} ${|} ${Break} ${|}
    ReadRegStr $2 HKCU "${RUN_KEY}" $1
    !insertmacro IfOurCommand $2
      DeleteRegValue HKCU "${APPROVED_KEY}" $1
      ClearErrors
      DeleteRegValue HKCU "${RUN_KEY}" $1
      ; The next entry has moved up to this index.
      ${IfNotThen} ${Errors} ${|} ${Continue} ${|}
    ${EndIf}
    IntOp $0 $0 + 1
  ${Loop}
FunctionEnd

; Removes the app ids of toasts, with the COM classes of their activators.
;
; $0 an index    $1 an app id    $2 its activator's class    $3 the command that serves the class
Function un.RemoveToastIdentities
  StrCpy $0 0
  ${Do}
    EnumRegKey $1 HKCU "${IDENTITIES_KEY}" $0
    ${IfThen} $1 == "" ${|} ${Break} ${|}
    ReadRegStr $2 HKCU "${IDENTITIES_KEY}\$1" CustomActivator
    ReadRegStr $3 HKCU "${CLASSES_KEY}\$2\LocalServer32" ""
    ${If} $2 != ""
      !insertmacro IfOurCommand $3
        DeleteRegKey HKCU "${CLASSES_KEY}\$2"
        ClearErrors
        DeleteRegKey HKCU "${IDENTITIES_KEY}\$1"
        ${IfNotThen} ${Errors} ${|} ${Continue} ${|}
      ${EndIf}
    ${EndIf}
    IntOp $0 $0 + 1
  ${Loop}
FunctionEnd
