! A module procedure and an external one.
module solver
    implicit none
contains
    subroutine relax(x)
        real, intent(inout) :: x
        x = x / 2
    end subroutine
end module

subroutine show(x)
    real, intent(in) :: x
    print *, x
end subroutine

program calls
    use solver
    implicit none
    real :: x = 8
    integer :: i
    do i = 1, 3
        call relax(x)
    end do
    call show(x)
end program
